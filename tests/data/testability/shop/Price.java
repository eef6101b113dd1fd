package shop;

public class Price {
    private final int cents;

    public Price(int cents) {
        this.cents = cents;
    }

    public int discounted(int items) {
        if (items > 10) {
            return cents * 9 / 10;
        }
        return items > 5 ? cents - 1 : cents;
    }
}
