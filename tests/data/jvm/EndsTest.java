package shop;

import org.junit.*;
import org.junit.runner.JUnitCore;
import org.junit.runners.MethodSorters;

@FixMethodOrder(MethodSorters.NAME_ASCENDING)
public class EndsTest {
    @Test(timeout = 200) public void abandoned() { Prices.spin(); }

    @Test public void afterwards() throws Exception { Thread.sleep(50); }

    @Test public void blocks() throws Exception { Prices.open(); Thread.sleep(600_000); }

    @Test public void exits() { Prices.quit(false); }

    @Test public void halts() { Prices.quit(true); }

    @Test public void isKilled() throws Exception {
        Prices.open();
        new ProcessBuilder("sh", "-c", "kill -9 $PPID").start().waitFor();
        Prices.close();
    }

    @Test public void loops() { Prices.spin(); }

    @Test public void runsTests() { Assert.assertEquals(1, JUnitCore.runClasses(Inner.class).getFailureCount()); }

    @Test public void threads() throws Exception {
        Thread worker = new Thread(Prices::close);
        worker.start();
        worker.join();
    }

    public static class Inner {
        @Test public void fails() { Prices.last(new int[0]); }
    }
}
