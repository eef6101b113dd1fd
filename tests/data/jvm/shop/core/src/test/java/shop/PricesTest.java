package shop;

import static org.junit.jupiter.api.Assertions.*;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.util.stream.Stream;
import org.junit.jupiter.api.*;
import org.junit.jupiter.api.parallel.*;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Execution(ExecutionMode.CONCURRENT)
class PricesTest {
    static int attempts;

    @ParameterizedTest
    @CsvSource({"50, '', 50", "50, SALE, 40"})
    void discount(int total, String code, int expected) throws Exception {
        Thread.sleep(30);
        assertEquals(expected, Prices.discount(total, code));
        Thread.sleep(30);
    }

    @Test void last() { assertEquals(2, Prices.last(new int[] {1, 2})); }

    @Test void taxedOnce() { assertEquals(8, Prices.taxed(1)); }

    @Test void taxedTwice() { assertEquals(9, Prices.taxed(2)); }

    @Test void argLine() { assertEquals("EUR", System.getProperty("shop.currency")); }

    @Test void flaky() { assertTrue(attempts++ > 0); }

    @Test @Disabled void disabled() {}

    @Test void assumed() { assumeTrue(false); }

    @TestFactory
    Stream<DynamicTest> labels() {
        return Stream.of(DynamicTest.dynamicTest("cheap", () -> assertEquals("cheap", Prices.label(true))));
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class Open {
        @BeforeAll void open() { Prices.open(); }

        @AfterAll void close() { Prices.close(); }

        @Test void first() {}

        @Test void second() {}
    }

    @Nested
    @TestInstance(TestInstance.Lifecycle.PER_CLASS)
    class Broken {
        @BeforeAll void open() { Prices.last(new int[0]); }

        @Test void never() {}
    }
}
