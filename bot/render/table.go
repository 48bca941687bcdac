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

// inOrder is a finder of tables that puts the lines before one into a new, closed paragraph. The parser would take the
// old one as still open, so a "---" under the table would make a heading of them, and put it behind the table.
type inOrder struct{ parser.ParagraphTransformer }

func (p inOrder) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	next := paragraph.NextSibling()
	p.ParagraphTransformer.Transform(paragraph, reader, pc)
	if parent := paragraph.Parent(); parent != nil && paragraph.NextSibling() != next {
		before := ast.NewParagraph()
		before.SetPos(paragraph.Pos())
		before.SetLines(paragraph.Lines())
		before.SetBlankPreviousLines(paragraph.HasBlankPreviousLines())
		parent.ReplaceChild(parent, paragraph, before)
		parser.NewParagraphParser().Close(before, reader, pc)
	}
}
