/* A calculator for big integers. Each line is an operation and three operands. */
#include "driver.h"
#include "tommath.h"

static const struct {
    const char *name;
    mp_err (*unary)(const mp_int *, mp_int *);
    mp_err (*binary)(const mp_int *, const mp_int *, mp_int *);
    mp_err (*ternary)(const mp_int *, const mp_int *, const mp_int *, mp_int *);
    mp_err (*shift)(const mp_int *, int, mp_int *);
    mp_err (*digit)(const mp_int *, mp_digit, mp_int *);
    mp_err (*power)(const mp_int *, uint32_t, mp_int *);
} operations[] = {
    {"neg", .unary = mp_neg},         {"abs", .unary = mp_abs},
    {"sqr", .unary = mp_sqr},         {"sqrt", .unary = mp_sqrt},
    {"not", .unary = mp_complement},  {"half", .unary = mp_div_2},
    {"twice", .unary = mp_mul_2},     {"add", .binary = mp_add},
    {"sub", .binary = mp_sub},        {"mul", .binary = mp_mul},
    {"mod", .binary = mp_mod},        {"gcd", .binary = mp_gcd},
    {"lcm", .binary = mp_lcm},        {"and", .binary = mp_and},
    {"or", .binary = mp_or},          {"xor", .binary = mp_xor},
    {"invmod", .binary = mp_invmod},  {"sqrtmod", .binary = mp_sqrtmod_prime},
    {"addmod", .ternary = mp_addmod}, {"submod", .ternary = mp_submod},
    {"mulmod", .ternary = mp_mulmod}, {"powmod", .ternary = mp_exptmod},
    {"left", .shift = mp_mul_2d},     {"right", .shift = mp_signed_rsh},
    {"low", .shift = mp_mod_2d},      {"plus", .digit = mp_add_d},
    {"minus", .digit = mp_sub_d},     {"times", .digit = mp_mul_d},
    {"pow", .power = mp_expt_u32},    {"root", .power = mp_root_u32},
};

/* The result goes to n[3]. A small second result is printed. */
static mp_err calculate(const char *name, mp_int *n) {
    uint32_t small = mp_get_mag_u32(n + 1);
    for (size_t i = 0; i < sizeof operations / sizeof *operations; i++) {
        if (is(name, operations[i].name)) {
            return operations[i].unary     ? operations[i].unary(n, n + 3)
                   : operations[i].binary  ? operations[i].binary(n, n + 1, n + 3)
                   : operations[i].ternary ? operations[i].ternary(n, n + 1, n + 2, n + 3)
                   : operations[i].shift   ? operations[i].shift(n, (int)small, n + 3)
                   : operations[i].digit   ? operations[i].digit(n, small, n + 3)
                                           : operations[i].power(n, small, n + 3);
        }
    }
    mp_err status = MP_OKAY;
    int answer = 0;
    unsigned char bytes[1024];
    size_t size = 0;
    if (is(name, "div")) {
        status = mp_div(n, n + 1, n + 3, NULL);
    } else if (is(name, "euclid")) {
        status = mp_exteuclid(n, n + 1, n + 3, NULL, NULL);
    } else if (is(name, "cmp")) {
        answer = mp_cmp(n, n + 1);
    } else if (is(name, "kronecker")) {
        status = mp_kronecker(n, n + 1, &answer);
    } else if (is(name, "square")) {
        status = mp_is_square(n, &answer);
    } else if (is(name, "lucas")) {
        status = mp_prime_strong_lucas_selfridge(n, &answer);
    } else if (is(name, "miller")) {
        status = mp_prime_miller_rabin(n, n + 1, &answer);
    } else if (is(name, "log")) {
        status = mp_log_u32(n, small, (uint32_t *)&answer);
    } else if (is(name, "double")) {
        status = mp_set_double(n + 3, mp_get_double(n) / 3);
    } else if (is(name, "bytes") && (status = mp_to_sbin(n, bytes, sizeof bytes, &size)) == MP_OKAY) {
        status = mp_from_sbin(n + 3, bytes, size);
    } else if (is(name, "pack") && (status = mp_pack(bytes, 128, &size, 1, 4, 1, small, n)) == MP_OKAY) {
        status = mp_unpack(n + 3, size, -1, 4, 1, small, bytes);
    }
    printf("%d %zu ", answer, size);
    return status;
}

int drive(int count, char **words) {
    static char text[DRIVER_MOST_TEXT];
    KARATSUBA_MUL_CUTOFF = KARATSUBA_SQR_CUTOFF = option(words, "karatsuba", 80);
    TOOM_MUL_CUTOFF = TOOM_SQR_CUTOFF = option(words, "toom", 350);
    mp_int n[4];
    mp_err status = mp_init_multi(n, n + 1, n + 2, n + 3, NULL);
    for (char name[16]; status == MP_OKAY && scanf("%15s", name) == 1;) {
        for (int i = 0; status == MP_OKAY && i < 3 && scanf("%1000s", text) == 1; i++) {
            bool hexadecimal = text[0] == 'x';
            status = mp_read_radix(n + i, text + hexadecimal, hexadecimal ? 16 : 10);
        }
        if (status == MP_OKAY && (status = calculate(name, n)) == MP_OKAY) {
            status = mp_to_radix(n + 3, text, sizeof text, NULL, option(words, "base", 10));
            puts(text);
        }
    }
    return status;
}
