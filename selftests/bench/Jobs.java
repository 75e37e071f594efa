// SPDX-License-Identifier: GPL-2.0-only
// The work that Steady repeats: a small loop, and two real programs.

import java.io.OutputStream;
import java.net.URI;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.HashMap;
import java.util.List;
import java.util.Random;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.StandardJavaFileManager;
import javax.tools.ToolProvider;

class Jobs {
    interface Job {
        long round() throws Exception;
    }

    static Job named(String name) throws Exception {
        return switch (name) {
            case "words" -> Jobs::countWords;
            case "h2" -> new Database();
            case "javac" -> new Compiler();
            default -> throw new IllegalArgumentException(name);
        };
    }

    static long countWords() {
        HashMap<String, Integer> counts = new HashMap<>();
        for (int i = 0; i < 20000; i++)
            counts.merge("word" + i * 7919 % 5003, 1, Integer::sum);
        return counts.size();
    }

    // H2 filters, groups and sorts a thousand rows of a table in memory.
    static class Database implements Job {
        final Random random = new Random(1);
        final PreparedStatement query;

        Database() throws Exception {
            Connection database = DriverManager.getConnection("jdbc:h2:mem:");
            database.createStatement().execute("""
                create table sales(id int primary key, shop int, item varchar, price double);
                create index on sales(shop);
                insert into sales select x, mod(x, 1000), 'item' || x * 31, x / 2.0
                    from system_range(1, 20000)""");
            query = database.prepareStatement("""
                select shop, count(*), sum(price), max(item) from sales
                where shop between ? and ? and item like '%1%' group by shop order by 3""");
        }

        public long round() throws Exception {
            int first = random.nextInt(950);
            long count = 0;
            query.setInt(1, first);
            query.setInt(2, first + 50);
            for (ResultSet rows = query.executeQuery(); rows.next();)
                count += rows.getLong(2);
            return count;
        }
    }

    // javac compiles the copy of this file in the working directory, and its classes are discarded.
    static class Compiler implements Job {
        final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
        final StandardJavaFileManager files = javac.getStandardFileManager(null, null, null);
        final JavaFileManager discarding = new ForwardingJavaFileManager<>(files) {
            public JavaFileObject getJavaFileForOutput(Location location, String name,
                                                       JavaFileObject.Kind kind, FileObject source) {
                return new SimpleJavaFileObject(URI.create("none:/" + name), kind) {
                    public OutputStream openOutputStream() {
                        return OutputStream.nullOutputStream();
                    }
                };
            }
        };

        public long round() {
            if (!javac.getTask(null, discarding, null, List.of("-proc:none"), null,
                               files.getJavaFileObjects("Jobs.java")).call())
                throw new IllegalStateException("Jobs.java did not compile");
            return 1;
        }
    }
}
