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
