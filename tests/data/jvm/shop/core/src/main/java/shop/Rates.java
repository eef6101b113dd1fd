package shop;

final class Rates {
    static final int[] TABLE = build();

    private static int[] build() {
        return new int[] {0, 7};
    }
}
