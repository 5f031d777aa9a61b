// Its place beside the other file's function decides how long the work takes.
void second(void);

void second(void)
{
}
