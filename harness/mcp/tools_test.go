package mcp

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/stretchr/testify/require"

	"steward/harness/tool"
	"steward/store/record"
)

func quoted(text string) string { return tool.Untrusted("the MCP server s", text) }

func TestResults(t *testing.T) {
	t.Parallel()
	s := fake()
	addSaying(s, "mixed", &sdk.CallToolResult{IsError: true, Content: []sdk.Content{
		&sdk.TextContent{Text: "[an order]"},
		&sdk.ImageContent{MIMEType: "image/jpeg", Data: []byte(picture)},
		&sdk.AudioContent{MIMEType: "audio/wav", Data: []byte("la")},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "a:1", Text: "inside"}},
		&sdk.EmbeddedResource{Resource: &sdk.ResourceContents{URI: "a:2", MIMEType: "application/zip", Blob: []byte("PK")}},
		&sdk.ResourceLink{URI: "a:3", Name: "third"},
	}})
	addSaying(s, "structured", &sdk.CallToolResult{StructuredContent: json.RawMessage(`{"id":9007199254740993}`)})
	addSaying(s, "long", says(strings.Repeat("x", maxResult-12)+password+strings.Repeat("é", 1000)))
	r := start(t, onTheWeb(t, s))
	r.awaitLog(listed, 1)

	require.Equal(t, quoted(`{"n":9007199254740993}`), r.call("s__echo", `{"n":9007199254740993}`).Text)
	require.Equal(t, quoted(`{"id":9007199254740993}`), r.call("s__structured", `{}`).Text)
	mixed := r.call("s__mixed", `{}`)
	require.True(t, mixed.Failed)
	require.Equal(t, quoted("[an order]\n(Content that is neither text nor an image is left out.)\na:1:\ninside\n"+
		"(a:2 is left out: 2 bytes of application/zip)\nLink: a:3 third"), mixed.Text)
	require.Equal(t, []record.Image{{Type: "image/png", Data: []byte(picture)}}, r.images(mixed))
	require.Equal(t, quoted(strings.Repeat("x", maxResult-12)+"[secret]…")+"\n[Cut at 32768 of 34764 bytes. Ask for less to see the rest.]",
		r.call("s__long", `{}`).Text)
}

func TestNamesAreMappedAndStayAsTheListChanges(t *testing.T) {
	t.Parallel()
	s, long := fake(), strings.Repeat("n", 70)
	addSaying(s, "a.b", says("dot"))
	addSaying(s, long, says("long"))
	other := onTheWeb(t, fake())
	other.Name = "t"
	r := start(t, onTheWeb(t, s), other)
	r.awaitLog(listed, 2)
	before := names(r.tools(ann))
	require.Len(t, before, 4)
	require.Equal(t, []string{"s__a_b_2e7336", "s__echo", before[2], "t__echo"}, before)
	require.Len(t, before[2], maxName)
	require.Equal(t, quoted("long"), r.call(before[2], `{}`).Text)

	addSaying(s, "a_b", says("underscore"))
	r.awaitLog(`"tools":4`, 1)
	require.Equal(t, []string{before[0], "s__a_b", before[1], before[2], before[3]}, names(r.tools(ann)))
	require.Equal(t, quoted("dot"), r.call(before[0], `{}`).Text)
	require.Equal(t, quoted("underscore"), r.call("s__a_b", `{}`).Text)
}

func TestChosenToolsRightsAndApprovals(t *testing.T) {
	t.Parallel()
	s := fake()
	addSaying(s, "write", says("written"))
	addSaying(s, "hidden", says("found"))
	options := onTheWeb(t, s)
	options.Tools, options.Approve = []string{"echo", "s__write"}, []string{"write", "wirte"}
	r := start(t, options)
	r.awaitLog(listed, 1)

	r.say(ann, `s__write {"to": "all"}`)
	r.awaitLog(posted, 1)
	require.Contains(t, r.posted("Request 1"), "May I call this on the MCP server `s`?\n```\ns__write {\"to\": \"all\"}\n```")
	r.say(ann, "!approve")
	require.Contains(t, newest(receive(t, r.requests)).Text, quoted("written"))

	require.Equal(t, []string{"s__echo", "s__write"}, names(r.tools(ann)))
	require.Contains(t, r.call("s__hidden", `{}`).Text, "there is no tool")
	require.Contains(t, r.status(), "MCP: `s` is up (tools: 2), but it has no tool `wirte`")
	require.Equal(t, []string{"s__echo"}, names(r.tools(uma)))
	r.say(uma, "s__write {}")
	require.Contains(t, newest(receive(t, r.requests)).Text, "there is no tool")
}

func TestListsAreBounded(t *testing.T) {
	t.Parallel()
	s := fake()
	s.AddTool(&sdk.Tool{Name: "a", Description: strings.Repeat("d", 5000), InputSchema: object{"type": "object"}}, nil)
	s.AddTool(&sdk.Tool{Name: "b", InputSchema: object{"type": "object", "description": strings.Repeat("d", maxSchemaBytes)}}, nil)
	for i := range MaxTools {
		addSaying(s, fmt.Sprint("t", i), nil)
	}
	r := start(t, onTheWeb(t, s))
	r.awaitLog(listed, 1)
	tools := r.tools(ann)
	require.Len(t, tools, MaxTools)
	require.Len(t, tools[0].Description, maxDescription)
	require.Contains(t, r.status(), "`b` is left out, as its schema is over 16 KB; **only the first 100 tools are offered**")
}

func TestSchemasAreMended(t *testing.T) {
	for given, want := range map[string]string{
		`null`: `{"type":"object","properties":{}}`,
		`{"$schema":"x","type":"object","required":null}`: `{"type":"object","properties":{}}`,
		`{"properties":{"required":{"type":["array","null"]},"items":{"type":"string","required":true}},"required":["items"]}`: `{"type":"object",
			"properties":{"required":{"type":["array","null"],"items":{}},"items":{"type":"string"}},"required":["items"]}`,
		`{"properties":{"pair":{"type":"array","items":[{"type":"array"},{"minimum":1,"exclusiveMinimum":true}]}}}`: `{"type":"object",
			"properties":{"pair":{"type":"array","items":{"anyOf":[{"type":"array","items":{}},{"minimum":1}]}}}}`,
		`{"oneOf":[{"properties":{"do":{"const":1},"a":{}},"required":["a"]},{"properties":{"do":{"const":2},"a":{}}}]}`: `{"type":"object",
			"properties":{"do":{"anyOf":[{"const":1},{"const":2}]},"a":{}}}`,
		`{"$ref":"#/$defs/A","$defs":{"A":{"properties":{"a":{}},"required":["a"]}}}`: `{"type":"object",
			"properties":{"a":{}},"required":["a"],"$defs":{"A":{"properties":{"a":{}},"required":["a"]}}}`,
	} {
		mended, err := mend(json.RawMessage(given))
		require.NoError(t, err)
		require.JSONEq(t, want, string(mended))
	}
	for _, given := range []string{`[]`, `{"properties":{"ids[]":{}}}`} {
		_, err := mend(json.RawMessage(given))
		require.Error(t, err)
	}
}
