package bottest

import (
	"github.com/stretchr/testify/require"

	"steward/store/record"
)

// Download fetches a message's file. It requires that the file is encrypted if the message is, and has the size that it says.
func (p *Person) Download(m Message) record.File {
	p.t.Helper()
	require.NotNil(p.t, m.content, "%s has no file", m)
	sealed, address := m.content.File, m.content.URL
	require.Equal(p.t, m.Encrypted, sealed != nil, "whether the file is encrypted")
	if sealed != nil {
		address = sealed.URL
	}
	data, err := p.API.DownloadBytes(Context(p.t), address.ParseOrIgnore())
	require.NoError(p.t, err)
	if sealed != nil {
		require.NoError(p.t, sealed.DecryptInPlace(data))
	}
	info := m.content.Info
	require.Equal(p.t, info.Size, len(data))
	return record.File{Name: m.content.FileName, Type: info.MimeType, Data: string(data), Width: info.Width, Height: info.Height}
}
