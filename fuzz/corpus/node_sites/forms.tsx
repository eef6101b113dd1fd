"use strict"
export class A extends B { x = 1; static y = 2; constructor(a = 3) { super(); } }
for (const a of b) if (a) c(); else if (d) e = a ? <p>{f}</p> : g ||
    h
switch (a) { case 1: default: break }
const i = async () => ({}), j = function () {}
