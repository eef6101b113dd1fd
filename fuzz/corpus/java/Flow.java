class Flow {
    void straight() { run(); }

    void inARow(boolean a, boolean b, boolean c) {
        if (a && b || c) run();
        if (b) run();
        if (c) run();
    }

    void chain(int n) {
        if (n == 1) run();
        else if (n == 2) run();
        else run();
    }

    void choose(int n) {
        switch (n) {
        case 1:
        case 2: run(); break;
        case 3: run();
        default: run();
        }
    }

    int find(int[] all, int wanted) {
        for (int i = 0; i < all.length; i++) {
            if (all[i] == wanted) return i;
        }
        return -1;
    }

    void escape(int[][] rows) {
        outer:
        for (int[] row : rows) {
            for (int cell : row) {
                if (cell < 0) break outer;
            }
        }
        run();
    }

    void guarded() {
        try { run(); } catch (IllegalStateException | Error e) { run(); } catch (Exception e) { run(); } finally { run(); }
    }

    int repeat(int n) {
        while (n > 9) n--;
        do { n++; } while (n < 5);
        return n > 0 ? 1 : 0;
    }

    void nested() {
        Runnable first = () -> { if (hashCode() > 0) run(); };
        Runnable second = new Runnable() {
            public void run() { if (hashCode() > 0) return; if (hashCode() < 0) return; }
        };
    }

    native void run();
}
