from interval.cli import main

if __name__ == "__main__":  # Dask's workers import this module again
    main()
