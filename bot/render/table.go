package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	extast "github.com/yuin/goldmark/extension/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// lossless is a finder of tables whose last column takes the rest of each row. Markdown would drop the cells that
// the header has no column for, and a "|" in a command is enough to make one.
type lossless struct{ parser.ParagraphTransformer }

func (p lossless) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	parent, next := paragraph.Parent(), paragraph.NextSibling()
	p.ParagraphTransformer.Transform(paragraph, reader, pc)
	table := parent.LastChild()
	if next != nil {
		table = next.PreviousSibling()
	}
	if table.Kind() != extast.KindTable {
		return
	}
	for row := table.FirstChild(); row != nil; row = row.NextSibling() {
		if lines := row.LastChild().Lines(); lines.Len() > 0 {
			cell := lines.At(0)
			rest, _, _ := bytes.Cut(reader.Source()[cell.Stop:], []byte("\n"))
			lines.Set(0, cell.WithStop(cell.Stop+len(bytes.TrimRight(rest, " \t\r|"))))
		}
	}
}
