package snip

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCuts(t *testing.T) {
	for _, c := range [][2]string{
		{Line(" a\r\n\tb\u00a0c "), "a b c"},
		{Legible("a\u202e\x00b\n cd", 5), "a b c…"},
		{Excerpt(strings.Repeat("é\n", 50)), strings.Repeat("é ", 40) + "…"},
		{LastLine("a\n10%\r100%\n\n"), "100%"},
		{Shorten("äöü", 3), "äöü"},
		{Shorten("äöü", 2), "äö…"},
		{Fit("äöü", 6), "äöü"},
		{Fit("äöüß", 6), "ä…"},
		{Head("😀", 2), ""},
		{Head("\x80\x80\x80", 1), ""},
		{ForTerminal("\x1b[2Ja\r\n\t\u009bé"), "[2Ja\n\té"},
	} {
		assert.Equal(t, c[1], c[0])
	}
}
