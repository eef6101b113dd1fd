// This end of src/runners/probe_server.h: each call names a folder, and is answered when its work is done.
package faultline.agent;

import java.io.BufferedReader;
import java.io.File;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.lang.reflect.Field;
import java.nio.charset.StandardCharsets;

final class Server {
    interface Work {
        void perform(File folder) throws IOException;
    }

    private Server() {}

    /** Java has no other way to use an inherited socket than to write its number into a descriptor. */
    static void serve(Work work) throws IOException, ReflectiveOperationException {
        FileDescriptor socket = new FileDescriptor();
        Field number = FileDescriptor.class.getDeclaredField("fd");
        number.setAccessible(true);
        number.setInt(socket, Integer.parseInt(System.getenv("FAULTLINE_SERVER")));
        try (BufferedReader calls = new BufferedReader(
                 new InputStreamReader(new FileInputStream(socket), StandardCharsets.UTF_8));
             OutputStream replies = new FileOutputStream(socket)) {
            for (String folder = calls.readLine(); folder != null; folder = calls.readLine()) {
                work.perform(new File(folder));
                replies.write(new byte[] {'0', '\n'});
            }
        }
    }
}
