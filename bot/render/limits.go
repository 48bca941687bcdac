package render

import (
	"bytes"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"
)

// The parser's time grows with the square of each of these, so markup past a limit is left as text.
const (
	maxNesting = 32   // of quotes, lists and their items
	maxInlines = 2000 // spans in one paragraph
	maxColumns = 64
	maxURL     = 4096 // bytes, which each use of a link's label repeats
)

// shallow is a parser of containers that stops at maxNesting.
type shallow struct{ parser.BlockParser }

func (p shallow) Open(parent ast.Node, reader text.Reader, pc parser.Context) (ast.Node, parser.State) {
	if len(pc.OpenedBlocks()) >= maxNesting {
		return nil, parser.NoChildren
	}
	return p.BlockParser.Open(parent, reader, pc)
}

// sparse is a parser of spans that stops at maxInlines.
type sparse struct{ parser.InlineParser }

func (p sparse) Parse(parent ast.Node, reader text.Reader, pc parser.Context) ast.Node {
	if parent.ChildCount() >= maxInlines {
		return nil
	}
	return p.InlineParser.Parse(parent, reader, pc)
}

func (p sparse) CloseBlock(parent ast.Node, reader text.Reader, pc parser.Context) {
	if closer, ok := p.InlineParser.(parser.CloseBlocker); ok {
		closer.CloseBlock(parent, reader, pc)
	}
}

// narrow is a finder of tables that stops at maxColumns.
type narrow struct{ parser.ParagraphTransformer }

func (p narrow) Transform(paragraph *ast.Paragraph, reader text.Reader, pc parser.Context) {
	for _, line := range paragraph.Lines().Sliced(0, paragraph.Lines().Len()) {
		if bytes.Count(line.Value(reader.Source()), []byte("|")) > maxColumns+1 {
			return
		}
	}
	p.ParagraphTransformer.Transform(paragraph, reader, pc)
}
