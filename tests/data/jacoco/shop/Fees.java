package shop;

public class Fees {
    public static int of(int cents) {
        int fee = 30;
        if (cents > 1000) {
            fee += share(cents);
        }
        return fee;
    }

    private static int share(int cents) {
        return cents / 10;
    }
}
