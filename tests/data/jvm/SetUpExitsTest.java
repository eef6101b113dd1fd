package shop;

import org.junit.*;

public class SetUpExitsTest {
    @BeforeClass public static void open() { Prices.quit(false); }

    @Test public void never() {}
}
