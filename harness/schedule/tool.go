package schedule

import (
	"cmp"
	"encoding/json"
	"strings"

	"steward/harness"
	"steward/harness/model"
	"steward/harness/tool"
	"steward/store"
	"steward/store/record"
)

const toolName = "schedule"

type toolArgs struct {
	timing
	Action string      `json:"action"`
	Prompt string      `json:"prompt"`
	Text   string      `json:"text"`
	ID     json.Number `json:"id"` // some models quote numbers
}

func offer() harness.Offer {
	return harness.Offer{
		Spec: model.Tool{
			Name: toolName,
			Description: "Do something later, here. add takes prompt (a task for you) or text (a reminder, posted as is), " +
				"and one of in (10m), at (local [YYYY-MM-DD] HH:MM), every (2h), cron. remove takes id.",
			Schema: json.RawMessage(`{"type":"object","properties":{"action":{"type":"string","enum":["add","list","remove"]},` +
				`"prompt":{"type":"string"},"text":{"type":"string"},"in":{"type":"string"},"at":{"type":"string"},` +
				`"every":{"type":"string"},"cron":{"type":"string"},"id":{"type":"integer"}},"required":["action"]}`),
		},
		To:     harness.Listed,
		Scopes: []record.Scope{record.RoomScope},
		Run: harness.InTx(func(tx *harness.Tx, call tool.Call, args toolArgs) (tool.Result, error) {
			answer, err := desk{tx, call.Task.Asker, call.Task.Place, call.Task.Address}.serve(args)
			return tool.Result{Text: answer.text, Failed: answer.refused}, err
		}),
	}
}

func (d desk) serve(args toolArgs) (reply, error) {
	switch args.Action {
	case "add":
		switch prompt, text := strings.TrimSpace(args.Prompt), strings.TrimSpace(args.Text); {
		case (prompt == "") == (text == ""):
			return refuse("Not scheduled: give either `prompt` or `text`."), nil
		case text != "":
			return d.add(request{args.timing, store.Reminder, text})
		default:
			return d.add(request{args.timing, store.PromptSchedule, prompt})
		}
	case "list":
		list, err := d.list("")
		return reply{text: cmp.Or(list, "Nothing is scheduled.")}, err
	case "remove":
		if args.ID == "" {
			return refuse("Give `id`, the number that `list` shows."), nil
		}
		return d.remove(args.ID.String())
	}
	return refuse("`action` must be add, list or remove."), nil
}
