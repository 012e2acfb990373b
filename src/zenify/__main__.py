from zenify.entry import main

main()
