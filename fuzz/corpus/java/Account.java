package bank;

import java.util.List;

/** Comments and blank lines do not count. */
public class Account {
    static final int LIMIT = 100;
    private int balance, fee;
    private List<String> log;

    Account(int balance) {
        super();
        this.balance = balance;
    }

    public int getBalance() {
        return balance;
    }

    protected void charge(int amount,
                          int times) {
        int total = amount * times; // "not; a.token"
        while (total > 0) {
            total -= 1;
            break;
        }
        System.out.println("a; b.c");
    }

    private static void fail() throws Exception {
        throw new Exception();
    }
}
