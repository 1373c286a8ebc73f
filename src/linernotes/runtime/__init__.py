"""What every layer needs of the machine: files, downloads, hardware, threads and the terminal."""
