int setting(void);

int setting(void)
{
    return 600;
}
