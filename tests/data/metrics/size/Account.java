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
// => bank.Account.charge(int, int): LOC=9 LOCD=3 LOCE=5 NOST=6 NOSTD=2 NOSTE=5 NOP=2
// => bank.Account: CSLOC=24 CSLOCD=10 CSLOCE=10 CSNOST=18 CSNOSTD=10 CSNOSTE=9 CSNOP=3
// => bank.Account: CSNOSM=1 CSNOSA=1 CSNOIM=3 CSNOIA=3 CSNOM=4 CSNOMNAMM=3 CSNOCON=1 CSNOAMM=1
// => bank.Account: CSNODM=1 CSNOPM=1 CSNOPRM=1 CSNOPLM=1
// The methods have 4, 3, 9 and 3 lines; the accessor is the second.
// => bank.Account: CSLOC_MIN=3 CSLOC_MAX=9 CSLOC_AVG=4.75 CSLOC_SD=2.48747 CSLOC_LOG=1.39794
// => bank.Account: CSLOC_NAMM=16 CSLOC_NAMM_AVG=5.33333 CSLOC_NAMM_SD=2.62467 CSNOP_NAMM_MIN=0 CSNOP_NAMM_MAX=2
// Two of four methods use balance, and none uses fee or log: 100 - 100 * 2 / 12.
// => bank.Account: CSLOCM=83.3333 CSDAC=1
// => bank.Account: CSNOASS=4 CSNOSC=13 CSNODOT=5 CSNOREPR=2 CSNOOP=2 CSNOOPU=2
// => bank.Account: CSNOCJST=1 CSNOUJST=1 CSNOEXST=2 CSNONEW=1 CSNOSUPER=1
