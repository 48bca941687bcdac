package soak

import (
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"
)

// dice returns the random numbers of one part of a soak, which no other part's luck can change.
func dice(seed uint64, part string) *rand.Rand {
	return rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(part)))))
}

func upTo(dice *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(limit)))
}

// deck deals all its cards in a random order before it repeats any, so a short soak meets every one.
type deck[T any] struct {
	mu    sync.Mutex
	dice  *rand.Rand
	cards []T
	dealt int
}

// newDeck shuffles the cards with so many blanks, which are zero values.
func newDeck[T any](dice *rand.Rand, blanks int, cards ...T) *deck[T] {
	return &deck[T]{dice: dice, cards: append(make([]T, blanks), cards...)}
}

func (d *deck[T]) draw() T {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.dealt %= len(d.cards); d.dealt == 0 {
		d.dice.Shuffle(len(d.cards), func(i, j int) { d.cards[i], d.cards[j] = d.cards[j], d.cards[i] })
	}
	d.dealt++
	return d.cards[d.dealt-1]
}

// tally counts how often things really happen.
type tally struct {
	mu     sync.Mutex
	counts map[string]int
}

// counter is one line of a tally. Having been made, it must be raised before the soak can pass.
type counter struct {
	tally *tally
	name  string
}

func (t *tally) counter(name string) counter {
	c := counter{t, name}
	c.add(0)
	return c
}

func (c counter) raise() { c.add(1) }

func (c counter) add(n int) {
	c.tally.mu.Lock()
	defer c.tally.mu.Unlock()
	c.tally.counts[c.name] += n
}

func (t *tally) missing() (found findings) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, count := range t.counts {
		if count == 0 {
			found.addf("never happened: %s", name)
		}
	}
	return found
}

func (t *tally) print(out io.Writer) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(t.counts)) {
		fmt.Fprintf(out, "%7d  %s\n", t.counts[name], name)
	}
}
