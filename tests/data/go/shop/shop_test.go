package shop

import (
	"fmt"
	"os"
	"testing"
	"time"

	"example.test/shop/prices"
)

func TestRows(t *testing.T) {
	rows := []struct {
		code string
		want int
	}{{"", 50}, {"HALF", 25}, {"SALE", 45}}
	for _, row := range rows {
		if got := prices.Discount(50, row.code); got != row.want {
			t.Errorf("got %d", got)
		}
	}
}

func TestParallel(t *testing.T) {
	new(prices.Till[int]).Open()
	for name, price := range map[string]int{"cheap": 1, "fair": 9} {
		name, price := name, price
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			time.Sleep(5 * time.Millisecond)
			if prices.Label(price) != name {
				t.Fail()
			}
			time.Sleep(5 * time.Millisecond)
		})
	}
}

func TestPanic(t *testing.T) {
	t.Run("one item", func(t *testing.T) {
		fmt.Println("looking")
		prices.Last([]int{1})
	})
	t.Run("after", func(t *testing.T) {})
}

func TestData(t *testing.T) {
	if text, _ := os.ReadFile("testdata/rate"); string(text) != "7\n" || os.Getenv("RATE_SEEN") != "" {
		t.Fatal("another rate")
	}
}

func TestPolluter(t *testing.T) { os.Setenv("RATE_SEEN", "yes") }

func TestSkipped(t *testing.T) { t.Skip("not today") }

func FuzzLabel(f *testing.F) {
	f.Add(99)
	f.Fuzz(func(t *testing.T, price int) { prices.Label(price) })
}

func Example() {
	fmt.Println(prices.Label(1))
	// Output: free
}

func unusual(c chan int, x interface{}) (n int) {
	if n > 0 { n++ } else if n < 0 { n-- }
again:
	for range c {
		select {
		case <-c:
			continue again
		default:
		}
	}
	switch y := x.(type) { case int: return y }
	goto again
}
