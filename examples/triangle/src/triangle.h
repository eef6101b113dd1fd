/* Tells what kind of triangle three sides make. */
#pragma once

/* Returns "none", "equilateral", "isosceles", "right" or "scalene". */
const char *triangle_kind(int a, int b, int c);
