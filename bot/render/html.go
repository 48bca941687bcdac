package render

import (
	"bytes"
	"strings"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/renderer"
	"github.com/yuin/goldmark/renderer/html"
	"github.com/yuin/goldmark/util"
)

// markdown has no parser for raw HTML, so tags are text like any other.
var markdown = goldmark.New(
	goldmark.WithParser(parser.NewParser(
		parser.WithBlockParsers(
			util.Prioritized(parser.NewSetextHeadingParser(), 100),
			util.Prioritized(parser.NewThematicBreakParser(), 200),
			util.Prioritized(shallow{parser.NewListParser()}, 300),
			util.Prioritized(parser.NewListItemParser(), 400),
			util.Prioritized(parser.NewCodeBlockParser(), 500),
			util.Prioritized(parser.NewATXHeadingParser(), 600),
			util.Prioritized(parser.NewFencedCodeBlockParser(), 700),
			util.Prioritized(shallow{parser.NewBlockquoteParser()}, 800),
			util.Prioritized(parser.NewParagraphParser(), 1000),
		),
		parser.WithInlineParsers(
			util.Prioritized(sparse{parser.NewCodeSpanParser()}, 100),
			util.Prioritized(sparse{parser.NewLinkParser()}, 200),
			util.Prioritized(sparse{parser.NewAutoLinkParser()}, 300),
			util.Prioritized(sparse{parser.NewEmphasisParser()}, 500),
			util.Prioritized(sparse{extension.NewStrikethroughParser()}, 500),
		),
		parser.WithParagraphTransformers(
			util.Prioritized(parser.LinkReferenceParagraphTransformer, 100),
			util.Prioritized(narrow{inOrder{lossless{extension.NewTableParagraphTransformer()}}}, 200),
		),
		parser.WithASTTransformers(util.Prioritized(extension.NewTableASTTransformer(), 0)),
	)),
	goldmark.WithRendererOptions(html.WithHardWraps(), renderer.WithNodeRenderers(
		util.Prioritized(links{}, 100),
		util.Prioritized(extension.NewStrikethroughHTMLRenderer(), 500),
		util.Prioritized(extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignNone)), 500),
	)),
)

// tightTables leaves no white space between a table's tags, and no table without a body. Hydrogen shows an error
// in place of a message with either. Only real tags match, since text is escaped.
var tightTables = strings.NewReplacer(
	"</thead>\n</table>", "</thead><tbody></tbody></table>",
	"<table>\n", "<table>", "thead>\n", "thead>", "tbody>\n", "tbody>", "<tr>\n", "<tr>", "</tr>\n", "</tr>", "</th>\n", "</th>", "</td>\n", "</td>",
)

func toHTML(source []byte, block ast.Node) string {
	var out strings.Builder
	_ = markdown.Renderer().Render(&out, source, block) // Only a writer can fail it, and this one cannot.
	return tightTables.Replace(out.String())
}

// links renders links and images alike, as a link to the web or to mail. With any other target, or a person, only the label is shown.
// It renders their definitions too.
type links struct{}

func (links) RegisterFuncs(r renderer.NodeRendererFuncRegisterer) {
	for _, kind := range []ast.NodeKind{ast.KindLink, ast.KindImage, ast.KindAutoLink} {
		r.Register(kind, renderLink)
	}
	r.Register(ast.KindLinkReferenceDefinition, renderDefinition)
}

// renderDefinition shows a line such as "[1]: https://example.org". Markdown would hide it, but models write sources and footnotes so.
func renderDefinition(w util.BufWriter, source []byte, node ast.Node, entering bool) (status ast.WalkStatus, err error) {
	if entering {
		_, err = w.WriteString("<p>" + escape(string(node.Lines().Value(source))) + "</p>\n")
	}
	return ast.WalkContinue, err
}

func renderLink(w util.BufWriter, source []byte, node ast.Node, entering bool) (ast.WalkStatus, error) {
	var target []byte
	var reference *ast.ReferenceLink
	switch link := node.(type) {
	case *ast.Link:
		target, reference = link.Destination, link.Reference
	case *ast.Image:
		target, reference = link.Destination, link.Reference
	case *ast.AutoLink:
		target = link.URL(source)
	}
	if len(target) > maxURL && (node.HasChildren() || reference != nil) { // A label or a definition is shown in its place.
		target = nil
	}
	var out []byte
	href := util.URLEscape(target, true)
	linked := safe(target) && !isPill(string(href))
	if entering && linked {
		out = []byte(`<a href="` + string(util.EscapeHTML(href)) + `">`)
	}
	if entering && !node.HasChildren() {
		out = append(out, util.EscapeHTML(target)...)
	}
	if !entering && linked {
		out = []byte("</a>")
	}
	_, err := w.Write(out)
	return ast.WalkContinue, err
}

func safe(target []byte) bool {
	scheme, _, found := bytes.Cut(target, []byte(":"))
	switch strings.ToLower(string(scheme)) {
	case "https", "http", "mailto":
		return found
	}
	return false
}
