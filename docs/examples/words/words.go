// Package words finds the different words of a text.
package words

import (
	"slices"
	"strings"

	"golang.org/x/text/cases"
)

// Distinct returns the words of a text, each once and case-folded, in the order in which they first appear.
func Distinct(text string) []string {
	var words []string
	for _, word := range strings.Fields(cases.Fold().String(text)) {
		if !slices.Contains(words, word) {
			words = append(words, word)
		}
	}
	return words
}
