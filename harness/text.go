package harness

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	"unicode"

	"steward/harness/snip"
)

// OwnFault is what people are told of an error whose text is for the log alone.
const OwnFault = "something went wrong in Steward, and its log says what"

// MaxListed bounds the lines of a command's list.
const MaxListed = 20

// Cut returns the first word of a command's arguments in lower case, and the rest as it was typed.
func Cut(args string) (word, rest string) {
	word = args
	if end := strings.IndexFunc(args, unicode.IsSpace); end >= 0 {
		word, rest = args[:end], args[end:]
	}
	return strings.ToLower(word), strings.TrimSpace(rest)
}

// Number reads the number of something that a command has listed, such as 12 or #12.
func Number(word string) (int64, bool) {
	n, err := strconv.ParseInt(strings.TrimPrefix(word, "#"), 10, 64)
	return n, err == nil && n > 0
}

// List writes the first items as a Markdown list, and counts the rest.
func List[T any](items []T, line func(T) string) string {
	return ListSome(items[:min(len(items), MaxListed)], len(items), line)
}

// ListSome writes these items out of a total as a Markdown list, and counts the rest.
func ListSome[T any](items []T, total int, line func(T) string) string {
	if more := total - len(items); more > 0 {
		return fmt.Sprintf("%s\n- and %d more", ListAll(items, line), more)
	}
	return ListAll(items, line)
}

// ListAll writes all items as a Markdown list.
func ListAll[T any](items []T, line func(T) string) string {
	lines := make([]string, len(items))
	for i, item := range items {
		lines[i] = "- " + line(item)
	}
	return strings.Join(lines, "\n")
}

// Quote shows the start of someone's text in Markdown, as text.
func Quote(text string) string { return Code(snip.Excerpt(text)) }

// Code shows all of one line in Markdown, as text.
func Code(line string) string { return "`" + strings.ReplaceAll(line, "`", "'") + "`" }

// Count writes a number with its noun, which takes an "s".
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}

// Verbatim shows all of a text as a block of code. What a client would hide or reorder is shown by its number.
func Verbatim(text string) string {
	var shown strings.Builder
	longest, run := 2, 0
	for _, r := range text {
		if run++; r != '`' {
			run = 0
		}
		longest = max(longest, run)
		if unicode.IsPrint(r) || r == '\n' || r == '\t' {
			shown.WriteRune(r)
		} else {
			fmt.Fprintf(&shown, "⟨%U⟩", r)
		}
	}
	fence := strings.Repeat("`", longest+1)
	return fence + "\n" + shown.String() + "\n" + fence
}

// When writes a time for people, in the configured timezone. Today's date and this year are left out.
func (tx *Tx) When(t time.Time) string {
	if t = t.In(tx.Now.Location()); t.Format(time.DateOnly) == tx.Now.Format(time.DateOnly) {
		return t.Format("15:04 MST")
	}
	if t.Year() != tx.Now.Year() {
		return t.Format("Mon 2 Jan 2006 15:04 MST")
	}
	return t.Format("Mon 2 Jan 15:04 MST")
}
