/* Answers questions on the Hebrew calendar. Each line is a command and three numbers. */
#include "driver.h"
#include "hdate.h"

static void say(const char *text) {
    printf("%s ", text ? text : "none");
}

static void ask(const hdate_struct *date, const char *command, const int *n, char **words) {
    int diaspora = option(words, "diaspora", 0);
    int t[8];
    if (is(command, "holiday")) {
        int holiday = hdate_get_holyday(date, diaspora);
        printf("%d %d", holiday, hdate_get_holyday_type(holiday));
    } else if (is(command, "reading")) {
        printf("%d", hdate_get_parasha(date, diaspora));
    } else if (is(command, "omer")) {
        printf("%d", hdate_get_omer_day(date));
    } else if (is(command, "format")) {
        say(hdate_get_format_date(date, diaspora, n[0]));
    } else if (is(command, "name")) {
        say(hdate_string(n[0], n[1], n[2], option(words, "hebrew", 0)));
    } else if (is(command, "convert")) {
        printf("%d %d %d = ", hdate_get_hday(date), hdate_get_hmonth(date), hdate_get_hyear(date));
        printf("%d %d %d", hdate_get_gday(date), hdate_get_gmonth(date), hdate_get_gyear(date));
    } else if (is(command, "year")) {
        printf("%d %d %d", hdate_get_size_of_year(date), hdate_get_new_year_day_of_the_week(date),
               date->hd_year_type);
    } else if (is(command, "position")) {
        printf("%d %d %d %d", hdate_get_day_of_the_week(date), hdate_get_days(date), hdate_get_weeks(date),
               hdate_get_julian(date));
    } else if (is(command, "sun")) {
        hdate_get_utc_sun_time(date->gd_day, date->gd_mon, date->gd_year, n[0], n[1], t, t + 1);
        printf("%d %d", t[0], t[1]);
    } else if (is(command, "hours")) {
        hdate_get_utc_sun_time_full(date->gd_day, date->gd_mon, date->gd_year, n[0], n[1], t, t + 1, t + 2,
                                    t + 3, t + 4, t + 5, t + 6, t + 7);
        printf("%d %d %d %d %d %d %d %d", t[0], t[1], t[2], t[3], t[4], t[5], t[6], t[7]);
    }
    printf("\n");
}

int drive(int count, char **words) {
    hdate_struct date = {0};
    char command[16];
    for (int n[3]; scanf("%15s %d %d %d", command, n, n + 1, n + 2) == 4;) {
        if (is(command, "civil")) {
            hdate_set_gdate(&date, n[0], n[1], n[2]);
        } else if (is(command, "hebrew")) {
            hdate_set_hdate(&date, n[0], n[1], n[2]);
        } else if (is(command, "later")) {
            hdate_set_jd(&date, date.hd_jd + n[0]);
        } else if (is(command, "saturday")) {
            hdate_set_jd(&date, date.hd_jd + 7 - date.hd_dw);
        } else {
            ask(&date, command, n, words);
        }
    }
    return 0;
}
