package ends

import (
	"sync"
	"testing"
)

func TestEnds(t *testing.T) {
	t.Run("spins", func(t *testing.T) { Spin() })
	t.Run("quits", func(t *testing.T) { Quit() })
	t.Run("last", func(t *testing.T) {})
}

func TestBurst(t *testing.T) { Burst() }

var lock sync.Mutex

func TestLock(t *testing.T) {
	t.Run("left", func(t *testing.T) { lock.Lock(); panic("held") })
	t.Run("wanted", func(t *testing.T) { lock.Lock() })
}
