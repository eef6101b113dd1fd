// Each "=>" line gives a row, and values worked out from the definitions in docs/metrics.md.
class Flow {
    // => Flow.straight(): CC=1 CCS=1 CCM=1 CCE=1 NESTING=0 PATH=1 KNOTS=0 NOP=0
    void straight() { run(); }

    // => Flow.inARow(boolean, boolean, boolean): CC=4 CCS=6 CCM=4 CCE=1 NESTING=1 PATH=8 KNOTS=0 NOP=3
    void inARow(boolean a, boolean b, boolean c) {
        if (a && b || c) run();
        if (b) run();
        if (c) run();
    }

    // The jump to each else crosses the jump over it; those of the inner if start after the outer's has landed,
    // and end with it.
    // => Flow.chain(int): CC=3 CCE=1 NESTING=1 PATH=3 KNOTS=2
    void chain(int n) {
        if (n == 1) run();
        else if (n == 2) run();
        else run();
    }

    // Paths: cases 1 and 2, case 3 falling into default, and default. The break crosses the jumps to 3 and default.
    // => Flow.choose(int): CC=4 CCM=2 CCE=1 NESTING=1 PATH=4 KNOTS=2
    void choose(int n) {
        switch (n) {
        case 1:
        case 2: run(); break;
        case 3: run();
        default: run();
        }
    }

    // The return leaves the if and the loop early, so neither collapses, and it crosses both.
    // => Flow.find(int[], int): CC=3 CCE=3 NESTING=2 PATH=3 KNOTS=2
    int find(int[] all, int wanted) {
        for (int i = 0; i < all.length; i++) {
            if (all[i] == wanted) return i;
        }
        return -1;
    }

    // Paths: the outer loop skipped, the inner one skipped, the break, and neither.
    // => Flow.escape(int[][]): CC=4 CCE=4 NESTING=3 PATH=4 KNOTS=3
    void escape(int[][] rows) {
        outer:
        for (int[] row : rows) {
            for (int cell : row) {
                if (cell < 0) break outer;
            }
        }
        run();
    }

    // => Flow.guarded(): CC=3 CCE=1 NESTING=1 PATH=3
    void guarded() {
        try { run(); } catch (IllegalStateException | Error e) { run(); } catch (Exception e) { run(); } finally { run(); }
    }

    // => Flow.repeat(int): CC=4 NESTING=1 PATH=8
    int repeat(int n) {
        while (n > 9) n--;
        do { n++; } while (n < 5);
        return n > 0 ? 1 : 0;
    }

    // A lambda's decisions count in its method, and those of an anonymous class in that class.
    // => Flow.nested(): CC=2
    // => Flow$1.run(): CC=3
    void nested() {
        Runnable first = () -> { if (hashCode() > 0) run(); };
        Runnable second = new Runnable() {
            public void run() { if (hashCode() > 0) return; if (hashCode() < 0) return; }
        };
    }

    native void run();
    // => Flow.run(): CC=0 PATH=0 LOC=1
}
// => Flow: CSCC=28 CSCC_MAX=4 CSCC_MIN=1 CSNESTING_MAX=3 CSPATH_MAX=8 CSKNOTS_MAX=3 CSCCS=30 CSCCM=26 CSCCE=14
