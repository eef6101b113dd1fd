package ends

import "testing"

func TestEnds(t *testing.T) {
	t.Run("spins", func(t *testing.T) { Spin() })
	t.Run("quits", func(t *testing.T) { Quit() })
	t.Run("last", func(t *testing.T) {})
}

func TestBurst(t *testing.T) { Burst() }

func TestAfterwards(t *testing.T) {}
