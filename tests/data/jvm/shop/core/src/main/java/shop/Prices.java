package shop;

public final class Prices {
    private Prices() {}

    public static int discount(int total, String code) {
        if (code.isEmpty()) {
            return total;
        }
        return total - 10;
    }

    public static int last(int[] prices) {
        int index = prices.length;
        int price = prices[index];
        return price;
    }

    public static int taxed(int total) {
        return total + Rates.TABLE[1];
    }

    public static String label(boolean cheap) {
        Object label =
            new StringBuilder(cheap ? "cheap" : "dear");
        return label.toString();
    }

    public static void open() {
        System.setProperty("shop.open", "yes");
    }

    public static void close() {
        System.clearProperty("shop.open");
    }

    public static void spin() {
        while (System.nanoTime() != 0) {
            Thread.yield();
        }
    }

    public static void quit(boolean abruptly) {
        if (abruptly) {
            Runtime.getRuntime().halt(3);
        }
        System.exit(3);
    }
}
