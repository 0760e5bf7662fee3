weft_folder(base LINK fmt::fmt Threads::Threads)
