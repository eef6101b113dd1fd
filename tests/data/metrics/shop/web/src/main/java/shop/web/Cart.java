package shop.web;

import java.util.*;
import org.example.Mailer;
import shop.core.Book;
import shop.util.*;

class Cart {
    private final Map<String, List<Book>> books = new HashMap<>();
    private Mailer mailer;

    int checkOut(String user) {
        var mine = books.get(user);
        for (var book : mine) {
            book.sell(1);
            book.getTag().print();
        }
        mailer.send(user);
        mailer.send(user);
        return mine.get(0).stock;
    }
}
// Classes: Map, String, List, Book, HashMap, Mailer, Item and Tag. Calls: new HashMap, Map.get, sell, getTag,
// print, send twice and List.get. Foreign data: getTag and stock.
// => shop.web.Cart: CSCBO=8 CSDEPENDS=3 CSNOMCALL=8 CSCALLSOUT=8 CSRFC=8 CSCFNAMM=3 CSATFD=2 CSDAC=2 CSLOCM=0
