package shop.core;

public abstract class Item implements Priced {
    public int stock;
    protected Tag tag = new Tag();

    public static class Tag {
        public String getText() { return ""; }
        public void print() {}
    }

    public Tag getTag() { return tag; }
    public int compareTo(Priced other) { return price() - other.price(); }
    private void hidden() {}
}
// Object has 11 methods to inherit.
// => shop.core.Item: CSDIT=1 CSNOC=1 CSNOPA=2 CSNOII=2 CSNIM=11 CSNMO=1 CSDEPENDS=2 CSDEPENDSBY=2
// => shop.core.Item.Tag: CSCALLSIN=3 CSDEPENDSBY=3
