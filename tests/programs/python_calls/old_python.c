// flags: -rdynamic
// All that the runtime sees of a Python before 3.11.
void* PyGILState_GetThisThreadState(void) { return 0; }

int main(void) { return 0; }
