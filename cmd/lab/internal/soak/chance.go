package soak

import (
	"hash/crc32"
	"math/rand/v2"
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
