package builtin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"

	"steward/harness/model"
	"steward/harness/secret"
	"steward/harness/tool"
)

// maxChanged is the largest file, in bytes, that write_file and edit_file take on, since they hold it in memory.
const maxChanged = 8 << 20

var errTooLarge = fmt.Errorf("the file tools change files of up to %d MiB: use shell for larger ones", maxChanged>>20)

type files struct {
	workspace workspace
	masker    *secret.Masker
	changing  sync.Mutex
}

// Files are read_file, write_file and edit_file, which cannot leave dir. Secrets are masked before a file is paged.
func Files(dir string, masker *secret.Masker) []tool.Tool {
	f := &files{workspace: workspace(dir), masker: masker}
	return []tool.Tool{
		tool.New(model.Tool{
			Name:        "read_file",
			Description: "Read a page of a text file in the workspace.",
			Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},` +
				`"line":{"type":"integer","description":"first line, from 1"},"limit":{"type":"integer","description":"lines"},` +
				`"skip":{"type":"integer","description":"bytes into that line"}},"required":["path"]}`),
		}, f.read),
		tool.New(model.Tool{
			Name:        "write_file",
			Description: "Create or replace a file in the workspace.",
			Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"content":{"type":"string"}},` +
				`"required":["path","content"]}`),
		}, f.write),
		tool.New(model.Tool{
			Name:        "edit_file",
			Description: "Replace old_text, which must occur exactly once, in a workspace file.",
			Schema: json.RawMessage(`{"type":"object","properties":{"path":{"type":"string"},"old_text":{"type":"string"},` +
				`"new_text":{"type":"string"}},"required":["path","old_text","new_text"]}`),
		}, f.edit),
	}
}

type writeArgs struct {
	Path    string  `json:"path"`
	Content *string `json:"content"` // a pointer, so that leaving it out does not empty the file
}

func (f *files) write(_ context.Context, _ tool.Call, args writeArgs) (tool.Result, error) {
	if args.Content == nil {
		return tool.Result{}, errors.New("content is missing")
	}
	if len(*args.Content) > maxChanged {
		return tool.Result{}, errTooLarge
	}
	return f.change(args.Path, func(at place) (string, error) {
		return fmt.Sprintf("Wrote %d bytes to %s.", len(*args.Content), at.name), at.write(*args.Content)
	})
}

// change makes one change at a time, so that edits made side by side do not undo each other.
func (f *files) change(path string, apply func(place) (report string, err error)) (tool.Result, error) {
	at, err := f.workspace.locate(path)
	if err != nil {
		return tool.Result{}, err
	}
	defer at.Close()
	f.changing.Lock()
	defer f.changing.Unlock()
	report, err := apply(at)
	if err != nil {
		return tool.Result{}, fmt.Errorf("nothing was changed: %w", err)
	}
	return tool.Result{Text: report}, nil
}
