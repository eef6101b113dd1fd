package shop;

import static org.junit.Assert.assertEquals;

import org.junit.*;

public class PricesTest {
    @BeforeClass public static void open() { Prices.open(); }

    @AfterClass public static void close() { Prices.close(); }

    @Test public void last() { assertEquals(2, Prices.last(new int[] {1, 2})); }

    @Test public void idle() throws Exception { Thread.sleep(100); }

    @Test @Ignore public void disabled() {}

    @Test public void assumed() { Assume.assumeTrue(false); }
}
