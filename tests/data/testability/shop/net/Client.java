package shop.net;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;

public class Client {
    private final Connection connection;

    public Client() throws SQLException {
        connection = DriverManager.getConnection("jdbc:shop:orders");
    }

    public int total() throws SQLException, IOException {
        int total = 0;
        ResultSet rows = connection.createStatement().executeQuery("select * from orders");
        while (rows.next()) {
            if (rows.getInt(1) > 100) {
                total += rows.getBoolean(2) ? 2 : 1;
            } else if (rows.getString(3).isEmpty()) {
                throw new IOException("no customer");
            }
        }
        return total;
    }
}
