import java.util.function.Supplier;

sealed interface Shape permits Shape.Circle, Shape.Pair {
    record Circle(double radius) implements Shape {
        Circle {
            if (radius < 0) throw new IllegalArgumentException();
        }
    }
    record Pair(Shape left, Shape right) implements Shape {}
}
// => Shape: CSNOC=2 CSNOM=0 CSDIT=0
// => Shape.Circle: CSNOIA=1 CSNOCON=1 CSNOM=1 CSNOP=1 CSCC=2 CSDITALL=2
// => Shape.Pair: CSNOIA=2 CSNOM=0 CSDAC=2 CSCALLSIN=1

enum Sign {
    PLUS { int apply(int n) { return n; } }, MINUS;
    int apply(int n) { return -n; }
}
// => Sign: CSNOSA=2 CSNOM=1 CSNOC=1 CSDAC=0
// => Sign$1: CSNMO=1 CSDIT=2

class Modern {
    // => Modern.area(Shape): CC=6 CCM=3 NESTING=1
    double area(Shape shape) {
        return switch (shape) {
            case Shape.Circle c when c.radius() > 9 -> 99;
            case Shape.Circle(var radius) -> radius * radius;
            case Shape.Pair(Shape.Circle(double _), Shape _) -> 1;
            case Shape.Pair pair -> { yield area(pair.left()); }
        };
    }

    // => Modern.days(int): CC=4 CCM=2 PATH=4
    int days(int month) {
        return switch (month) { case 4, 6 -> 30; case 2 -> 28; default -> 31; };
    }

    // => Modern.text(Object, String[]): LOC=8 CC=2 CCS=3 NOP=2
    String text(Object value, String @Deprecated... rest) {
        class Local { int size; }
        Supplier<Local> maker = Local::new;
        return value instanceof String s && !s.isEmpty() ? s : """
            // not a comment

            """;
    }
    // => Modern$1Local: CSNOIA=1 CSDEPENDSBY=1

    // Before Java 5, `enum` was a name.
    // => Modern.old(java.util.Enumeration): CC=2 LOC=3
    void old(java.util.Enumeration enum) {
        while (enum.hasMoreElements()) enum.nextElement();
    }
}
