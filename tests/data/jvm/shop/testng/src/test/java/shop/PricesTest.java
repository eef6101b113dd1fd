package shop;

import static org.testng.Assert.assertEquals;

import org.testng.annotations.*;

public class PricesTest {
    @BeforeClass public void open() { Prices.open(); }

    @AfterClass public void close() { Prices.close(); }

    @DataProvider(parallel = true)
    public Object[][] cases() { return new Object[][] {{"", 50}, {"SALE", 40}}; }

    @Test(dataProvider = "cases")
    public void discount(String code, int expected) { assertEquals(Prices.discount(50, code), expected); }

    @Test public void last() { assertEquals(Prices.last(new int[] {1, 2}), 2); }

    @Test(dependsOnMethods = "last") public void dependent() {}

    @Test public void idle() throws Exception { Thread.sleep(100); }
}
