package shop;

import static org.junit.Assert.assertEquals;

import org.junit.Test;
import org.junit.runner.RunWith;
import org.junit.runners.Parameterized;

@RunWith(Parameterized.class)
public class DiscountTest {
    private final String code;
    private final int expected;

    public DiscountTest(String code, int expected) {
        this.code = code;
        this.expected = expected;
    }

    @Parameterized.Parameters
    public static Object[][] cases() { return new Object[][] {{"", 50}, {"SALE", 40}}; }

    @Test public void discount() { assertEquals(expected, Prices.discount(50, code)); }
}
