package shop.util;

/** A namesake that nothing uses. */
public class Book extends java.util.ArrayList<String> {
    public void sell(int count) {}
}
// => shop.util.Book: CSDEPENDSBY=0 CSCALLSIN=0 CSDIT=1 CSDITALL=4
