package shop.core;

public interface Priced extends Comparable<Priced> {
    int price();
}
// => shop.core.Priced: CSNOC=1 CSNOPA=1 CSNOII=1 PKNOI=1 PKNOAC=1 PKNOCS=4 PKNOFL=3 PJNOFL=5 PJNOCS=6
