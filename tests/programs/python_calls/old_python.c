// flags: -rdynamic
// All that the runtime asks of a Python before 3.11.
const char* Py_GetVersion(void) { return "3.9.2 (default)"; }

int main(void) { return 0; }
