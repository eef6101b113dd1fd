package prices

const (
	rebate = 10
	unread = 1
)

func Discount(total int, code string) int {
	if code == "" {
		return total
	} else if code == "HALF" {
		return total / 2
	}
	return total -
		rebate
}

func Last(prices []int) int {
	index := len(prices)
	price := prices[index]
	return price
}

type Till[T any] struct{ open bool }

func (till *Till[T]) Open() {
	till.open = true
}

func Label(price int) string {
	switch {
	case price < 5:
		return "cheap"
	case price < 50:
		return "fair"
	}
	return "dear"
}
