// Package media turns a file that someone has sent into what a model can be given. It knows nothing of Matrix.
package media

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"steward/store/record"
)

// MaxTextBytes is how much of a text file is read.
const MaxTextBytes = 32_000

// Unreadable says why a file cannot be read, in words fit for a room. Trying again is of no use.
type Unreadable string

func (u Unreadable) Error() string { return string(u) }

// ErrTooLarge refuses a file for its size.
var ErrTooLarge = Unreadable(fmt.Sprintf("it is over the limit of %d MB", record.MaxFileBytes/1_000_000))

// File is a download on disk. It has no name there, so nothing is left of it after Close or a crash.
type File struct {
	disk *os.File
	Size int64
	Type string // a MIME type, judged by its first bytes
}

// Spool reads a whole file into a folder.
func Spool(folder string, from io.Reader) (_ *File, err error) {
	disk, err := os.CreateTemp(folder, "download-")
	if err != nil {
		return nil, err
	}
	f := &File{disk: disk}
	if err = os.Remove(disk.Name()); err == nil {
		f.Size, err = io.Copy(disk, io.LimitReader(from, record.MaxFileBytes+1))
	}
	if f.Size > record.MaxFileBytes {
		err = ErrTooLarge
	}
	const sniffed = 512
	head, failure := io.ReadAll(io.LimitReader(f.reader(), sniffed))
	if err = cmp.Or(err, failure); err != nil {
		return nil, errors.Join(err, disk.Close())
	}
	f.Type = http.DetectContentType(head)
	return f, nil
}

// Close frees the file's space.
func (f *File) Close() error { return f.disk.Close() }

func (f *File) reader() io.Reader { return io.NewSectionReader(f.disk, 0, f.Size) }

// Bytes reads all of the file into memory.
func (f *File) Bytes() ([]byte, error) {
	data := make([]byte, f.Size)
	_, err := io.ReadFull(f.reader(), data)
	return data, err
}

// IsText reports whether Text makes sense of the file.
func (f *File) IsText() bool { return strings.HasPrefix(f.Type, "text/") }

// Text returns the start of a file in UTF-8, or in UTF-16 with a byte order mark. What is not valid becomes U+FFFD.
func (f *File) Text() (string, error) {
	decoder := unicode.BOMOverride(unicode.UTF8.NewDecoder())
	text, err := io.ReadAll(transform.NewReader(io.LimitReader(f.reader(), MaxTextBytes), decoder))
	return strings.ToValidUTF8(string(text), "\uFFFD"), err
}
