package shop.core;

public class Book extends Item {
    public int price() { return stock; }
    public String toString() { Tag own = tag; return own.getText(); }
    public void sell(int count) { stock = count; }
    public void sell(String reason) {}
}
// Inputs: stock, tag and count, and one caller of sell(int). Outputs: two results, getText, and stock.
// => shop.core.Book: CSDIT=2 CSDITALL=2 CSNIM=13 CSNMO=2 CSNOII=2 CSFANIN=4 CSFANOUT=4 CSCALLSIN=1 CSCBO=3
