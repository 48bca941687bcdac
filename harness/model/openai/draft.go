package openai

import (
	"strings"
	"unicode"
)

// draft passes on a reply's text as it grows, without the reasoning that withoutThinking will remove.
// It reads each byte a bounded number of times.
type draft struct {
	show     func(string)
	thinking bool   // the text so far is reasoning
	begun    bool   // enough has arrived to tell whether the text opens with a tag
	awaited  string // what would end the reasoning; empty once that is settled
	searched int    // awaited does not begin before here
	from, to int    // what was last shown
}

// grow takes all the text so far.
func (d *draft) grow(text string) {
	if d.show == nil || !d.begun && !d.begin(text) {
		return
	}
	if d.awaited != "" {
		d.search(text)
	}
	if d.thinking {
		return
	}
	d.skipSpace(text)
	if to := len(text) - overlap(text, d.awaited); to > max(d.from, d.to) {
		d.to = to
		d.show(text[d.from:to])
	}
}

func (d *draft) skipSpace(text string) {
	d.from = len(text) - len(strings.TrimLeftFunc(text[d.from:], unicode.IsSpace))
}

func (d *draft) begin(text string) bool {
	d.skipSpace(text)
	switch start := text[d.from:]; {
	case strings.HasPrefix(start, opening), strings.HasPrefix(start, closing+"\n"):
		d.thinking, d.awaited = true, closing
	case strings.HasPrefix(opening, start), strings.HasPrefix(closing, start):
		return false
	default:
		d.awaited = closingLine
	}
	d.begun = true
	return true
}

func (d *draft) search(text string) {
	at := strings.Index(text[d.searched:], d.awaited)
	if at < 0 {
		d.searched = max(0, len(text)-len(d.awaited))
		return
	}
	if withoutThinking(text) != text {
		d.from = d.searched + at + len(d.awaited)
	}
	d.thinking, d.awaited = false, ""
}

// overlap returns the length of the longest end of text that is a start of tag.
func overlap(text, tag string) int {
	for !strings.HasSuffix(text, tag) {
		tag = tag[:len(tag)-1]
	}
	return len(tag)
}
