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
