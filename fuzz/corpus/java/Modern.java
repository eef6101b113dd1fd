import java.util.function.Supplier;

sealed interface Shape permits Shape.Circle, Shape.Pair {
    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException();
        }
    }
    record Pair(Shape left, Shape right) implements Shape {}
}

enum Sign {
    PLUS { int apply(int n) { return n; } }, MINUS;
    int apply(int n) { return -n; }
}

class Modern {
    double area(Shape shape) {
        return switch (shape) {
            case Shape.Circle c when c.radius() > 9 -> 99;
            case Shape.Circle(var radius) -> radius * radius;
            case Shape.Pair(Shape.Circle(double _), Shape _) -> 1;
            case Shape.Pair pair -> { yield area(pair.left()); }
        };
    }

    int days(int month) {
        return switch (month) { case 4, 6 -> 30; case 2 -> 28; default -> 31; };
    }

    String text(Object value, String @Deprecated... rest) {
        class Local { int size; }
        Supplier<Local> maker = Local::new;
        return value instanceof String s && !s.isEmpty() ? s : """

            """;
    }

    void old(java.util.Enumeration enum) {
        while (enum.hasMoreElements()) enum.nextElement();
    }
}
