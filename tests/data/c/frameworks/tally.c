static int total;

int add(const int *amount) {
    total += *amount;
    if (total > 9)
        return -1;
    return total;
}
